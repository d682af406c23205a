; The twin of examples/waltz.rules, rule for rule, but without the closing summary.
; A junction's neighbours have a slot each, which CLIPS matches faster than a multislot.

(deftemplate line (slot from) (slot to))
(deftemplate phase (slot now))
(deftemplate edge
  (slot from) (slot to)
  (slot label (default blank)) (slot joined (default false)) (slot plotted (default false)))
(deftemplate junction (slot point) (slot shape) (slot first) (slot middle) (slot second))

(deffacts init (phase (now split)))

; Geometry

(deffunction bearing (?from ?to)
  (atan2 (- (mod ?to 100) (mod ?from 100)) (- (div ?to 100) (div ?from 100))))

(deffunction angle (?point ?a ?b)
  (bind ?turn (abs (- (bearing ?point ?a) (bearing ?point ?b))))
  (min ?turn (- (* 2 (pi)) ?turn)))

(deffunction add-junction (?point ?first ?middle ?second ?span)
  (bind ?shape
    (if (< (abs (- ?span (pi))) 0.001) then tee else (if (> ?span (pi)) then fork else arrow)))
  (assert (junction (point ?point) (shape ?shape)
                    (first ?first) (middle ?middle) (second ?second))))

(deffunction arrange (?point ?a ?b ?c)
  (bind ?ab (angle ?point ?a ?b))
  (bind ?ac (angle ?point ?a ?c))
  (bind ?bc (angle ?point ?b ?c))
  (if (and (>= ?ab ?ac) (>= ?ab ?bc))
    then (add-junction ?point ?a ?c ?b (+ ?ac ?bc))
    else (if (>= ?ac ?bc)
      then (add-junction ?point ?a ?b ?c (+ ?ab ?bc))
      else (add-junction ?point ?b ?a ?c (+ ?ab ?ac)))))

; 1. Split the lines

(defrule split-a-line
  (phase (now split))
  ?line <- (line (from ?a) (to ?b))
  =>
  (assert (edge (from ?a) (to ?b)))
  (assert (edge (from ?b) (to ?a)))
  (retract ?line))

(defrule finish-splitting
  (declare (salience -10))
  ?phase <- (phase (now split))
  (not (line))
  =>
  (modify ?phase (now join)))

; 2. Find the junctions

(defrule join-three-edges
  (declare (salience 10))
  (phase (now join))
  ?to-a <- (edge (from ?point) (to ?a) (joined false))
  ?to-b <- (edge (from ?point) (to ?b&:(< ?a ?b)) (joined false))
  ?to-c <- (edge (from ?point) (to ?c&:(< ?b ?c)) (joined false))
  =>
  (arrange ?point ?a ?b ?c)
  (modify ?to-a (joined true))
  (modify ?to-b (joined true))
  (modify ?to-c (joined true)))

(defrule join-two-edges
  (phase (now join))
  ?to-a <- (edge (from ?point) (to ?a) (joined false))
  ?to-b <- (edge (from ?point) (to ?b&:(< ?a ?b)) (joined false))
  (not (edge (from ?point) (to ~?a&~?b)))
  =>
  (assert (junction (point ?point) (shape ell) (first ?a) (second ?b)))
  (modify ?to-a (joined true))
  (modify ?to-b (joined true)))

(defrule finish-joining
  (declare (salience -10))
  ?phase <- (phase (now join))
  (not (edge (joined false)))
  =>
  (modify ?phase (now seed_right)))

; 3. Start from the outermost junctions

(defrule rightmost-ell
  ?phase <- (phase (now seed_right))
  (junction (point ?point) (shape ell) (first ?first) (second ?second))
  (not (junction (point ?other&:(> ?other ?point))))
  ?to-first <- (edge (from ?point) (to ?first))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-first (label boundary))
  (modify ?to-second (label boundary))
  (modify ?phase (now seed_left)))

(defrule rightmost-arrow
  ?phase <- (phase (now seed_right))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (not (junction (point ?other&:(> ?other ?point))))
  ?to-first <- (edge (from ?point) (to ?first))
  ?to-middle <- (edge (from ?point) (to ?middle))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-first (label boundary))
  (modify ?to-middle (label convex))
  (modify ?to-second (label boundary))
  (modify ?phase (now seed_left)))

(defrule leftmost-ell
  ?phase <- (phase (now seed_left))
  (junction (point ?point) (shape ell) (first ?first) (second ?second))
  (not (junction (point ?other&:(< ?other ?point))))
  ?to-first <- (edge (from ?point) (to ?first))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-first (label boundary))
  (modify ?to-second (label boundary))
  (modify ?phase (now propagate)))

(defrule leftmost-arrow
  ?phase <- (phase (now seed_left))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (not (junction (point ?other&:(< ?other ?point))))
  ?to-first <- (edge (from ?point) (to ?first))
  ?to-middle <- (edge (from ?point) (to ?middle))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-first (label boundary))
  (modify ?to-middle (label convex))
  (modify ?to-second (label boundary))
  (modify ?phase (now propagate)))

; 4. Spread the labels

(defrule mirror
  (declare (salience 1))
  (phase (now propagate))
  ?out <- (edge (from ?a) (to ?b) (label ?label&~blank))
  ?back <- (edge (from ?b) (to ?a) (label blank))
  =>
  (modify ?back (label ?label) (plotted true))
  (modify ?out (plotted true)))

(defrule ell-with-a-fold
  (phase (now propagate))
  (junction (point ?point) (shape ell))
  (edge (from ?point) (label convex|concave))
  ?other <- (edge (from ?point) (label blank))
  =>
  (modify ?other (label boundary)))

(defrule tee-with-blank-first-side
  (declare (salience 5))
  (phase (now propagate))
  (junction (point ?point) (shape tee) (first ?first) (second ?second))
  ?to-first <- (edge (from ?point) (to ?first) (label blank))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-first (label boundary))
  (modify ?to-second (label boundary)))

(defrule tee-with-blank-second-side
  (phase (now propagate))
  (junction (point ?point) (shape tee) (first ?first) (second ?second))
  ?to-first <- (edge (from ?point) (to ?first))
  ?to-second <- (edge (from ?point) (to ?second) (label blank))
  =>
  (modify ?to-first (label boundary))
  (modify ?to-second (label boundary)))

(defrule fork-with-a-convex-edge
  (phase (now propagate))
  (junction (point ?point) (shape fork))
  (edge (from ?point) (to ?a) (label convex))
  ?to-b <- (edge (from ?point) (to ?b) (label blank))
  ?to-c <- (edge (from ?point) (to ~?a&~?b))
  =>
  (modify ?to-b (label convex))
  (modify ?to-c (label convex)))

(defrule fork-with-boundary-and-concave
  (phase (now propagate))
  (junction (point ?point) (shape fork))
  (edge (from ?point) (label boundary))
  (edge (from ?point) (label concave))
  ?third <- (edge (from ?point) (label blank))
  =>
  (modify ?third (label boundary)))

(defrule fork-with-two-boundaries
  (phase (now propagate))
  (junction (point ?point) (shape fork))
  (edge (from ?point) (to ?a) (label boundary))
  (edge (from ?point) (to ?b&:(< ?a ?b)) (label boundary))
  ?third <- (edge (from ?point) (label blank))
  =>
  (modify ?third (label concave)))

(defrule fork-with-two-concave-edges
  (phase (now propagate))
  (junction (point ?point) (shape fork))
  (edge (from ?point) (to ?a) (label concave))
  (edge (from ?point) (to ?b&:(< ?a ?b)) (label concave))
  ?third <- (edge (from ?point) (label blank))
  =>
  (modify ?third (label concave)))

(defrule arrow-first-side-sets-middle
  (declare (salience 5))
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?first) (label ?label&boundary|concave))
  ?to-middle <- (edge (from ?point) (to ?middle) (label blank))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-middle (label convex))
  (modify ?to-second (label ?label)))

(defrule arrow-first-side-sets-second
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?first) (label ?label&boundary|concave))
  ?to-middle <- (edge (from ?point) (to ?middle))
  ?to-second <- (edge (from ?point) (to ?second) (label blank))
  =>
  (modify ?to-middle (label convex))
  (modify ?to-second (label ?label)))

(defrule arrow-second-side-sets-middle
  (declare (salience 5))
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?second) (label ?label&boundary|concave))
  ?to-middle <- (edge (from ?point) (to ?middle) (label blank))
  ?to-first <- (edge (from ?point) (to ?first))
  =>
  (modify ?to-middle (label convex))
  (modify ?to-first (label ?label)))

(defrule arrow-second-side-sets-first
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?second) (label ?label&boundary|concave))
  ?to-middle <- (edge (from ?point) (to ?middle))
  ?to-first <- (edge (from ?point) (to ?first) (label blank))
  =>
  (modify ?to-middle (label convex))
  (modify ?to-first (label ?label)))

(defrule arrow-convex-first-side-sets-middle
  (declare (salience 5))
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?first) (label convex))
  ?to-middle <- (edge (from ?point) (to ?middle) (label blank))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-middle (label concave))
  (modify ?to-second (label convex)))

(defrule arrow-convex-first-side-sets-second
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?first) (label convex))
  ?to-middle <- (edge (from ?point) (to ?middle))
  ?to-second <- (edge (from ?point) (to ?second) (label blank))
  =>
  (modify ?to-middle (label concave))
  (modify ?to-second (label convex)))

(defrule arrow-convex-second-side-sets-middle
  (declare (salience 5))
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?second) (label convex))
  ?to-middle <- (edge (from ?point) (to ?middle) (label blank))
  ?to-first <- (edge (from ?point) (to ?first))
  =>
  (modify ?to-middle (label concave))
  (modify ?to-first (label convex)))

(defrule arrow-convex-second-side-sets-first
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?second) (label convex))
  ?to-middle <- (edge (from ?point) (to ?middle))
  ?to-first <- (edge (from ?point) (to ?first) (label blank))
  =>
  (modify ?to-middle (label concave))
  (modify ?to-first (label convex)))

(defrule arrow-concave-middle-sets-second
  (declare (salience 5))
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?middle) (label concave))
  ?to-first <- (edge (from ?point) (to ?first))
  ?to-second <- (edge (from ?point) (to ?second) (label blank))
  =>
  (modify ?to-first (label convex))
  (modify ?to-second (label convex)))

(defrule arrow-concave-middle-sets-first
  (phase (now propagate))
  (junction (point ?point) (shape arrow) (first ?first) (middle ?middle) (second ?second))
  (edge (from ?point) (to ?middle) (label concave))
  ?to-first <- (edge (from ?point) (to ?first) (label blank))
  ?to-second <- (edge (from ?point) (to ?second))
  =>
  (modify ?to-first (label convex))
  (modify ?to-second (label convex)))

(defrule finish-propagating
  (declare (salience -10))
  ?phase <- (phase (now propagate))
  =>
  (modify ?phase (now plot)))

; 5. Plot what is left

(defrule plot-a-labelled-edge
  (phase (now plot))
  ?edge <- (edge (label ~blank) (plotted false))
  =>
  (modify ?edge (plotted true)))

(defrule plot-a-blank-edge
  (phase (now plot))
  ?edge <- (edge (label blank) (plotted false))
  =>
  (modify ?edge (plotted true)))

(defrule finish-plotting
  (declare (salience -10))
  ?phase <- (phase (now plot))
  (not (edge (plotted false)))
  =>
  (modify ?phase (now done)))
