; The twin of examples/manners.rules, rule for rule.

(deftemplate guest (slot name) (slot sex) (slot hobby))
(deftemplate last_seat (slot seat))
(deftemplate phase (slot now))
(deftemplate counter (slot next))
(deftemplate node
  (slot id) (slot parent) (slot previous_seat) (slot previous_guest)
  (slot seat) (slot guest) (slot complete))
(deftemplate placed (slot node) (slot guest) (slot seat))
(deftemplate tried (slot node) (slot guest) (slot hobby))

(deffacts init (phase (now start)) (counter (next 1)))

(defrule seat-the-first-guest
  ?phase <- (phase (now start))
  (guest (name ?guest))
  ?counter <- (counter (next ?id))
  =>
  (assert (node (id ?id) (parent 0) (previous_seat 1) (previous_guest ?guest)
                (seat 1) (guest ?guest) (complete true)))
  (assert (placed (node ?id) (guest ?guest) (seat 1)))
  (modify ?counter (next (+ ?id 1)))
  (modify ?phase (now extend)))

; The phase changes first. Were it last, each action before it would rematch this rule in vain.
(defrule seat-a-neighbour
  ?phase <- (phase (now extend))
  (node (id ?parent) (seat ?seat) (guest ?last) (complete true))
  (guest (name ?last) (sex ?sex) (hobby ?hobby))
  (guest (name ?next) (sex ~?sex) (hobby ?hobby))
  ?counter <- (counter (next ?id))
  (not (placed (node ?parent) (guest ?next)))
  (not (tried (node ?parent) (guest ?next) (hobby ?hobby)))
  =>
  (modify ?phase (now copy))
  (assert (node (id ?id) (parent ?parent) (previous_seat ?seat) (previous_guest ?last)
                (seat (+ ?seat 1)) (guest ?next) (complete false)))
  (assert (placed (node ?id) (guest ?next) (seat (+ ?seat 1))))
  (assert (tried (node ?parent) (guest ?next) (hobby ?hobby)))
  (modify ?counter (next (+ ?id 1))))

(defrule copy-a-place
  (declare (salience 1))
  (phase (now copy))
  (node (id ?id) (parent ?parent) (complete false))
  (placed (node ?parent) (guest ?guest) (seat ?seat))
  (not (placed (node ?id) (guest ?guest)))
  =>
  (assert (placed (node ?id) (guest ?guest) (seat ?seat))))

(defrule finish-copying
  ?phase <- (phase (now copy))
  ?node <- (node (complete false))
  =>
  (modify ?node (complete true))
  (modify ?phase (now check)))

(defrule everyone-is-seated
  (declare (salience 1))
  ?phase <- (phase (now check))
  (last_seat (seat ?last))
  (node (seat ?last))
  =>
  (modify ?phase (now report)))

(defrule keep-searching
  ?phase <- (phase (now check))
  =>
  (modify ?phase (now extend)))

(defrule report-a-place
  (declare (salience 1))
  (phase (now report))
  (node (id ?id) (seat ?last))
  (last_seat (seat ?last))
  ?place <- (placed (node ?id) (guest ?guest) (seat ?seat))
  =>
  (retract ?place)
  (println "seat " ?seat ": " ?guest))

(defrule finish
  (phase (now report))
  =>
  (halt))
