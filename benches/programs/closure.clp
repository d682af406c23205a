; The twin of closure.rules.

(deftemplate link (slot from) (slot to))
(deftemplate path (slot from) (slot to))

(defrule direct
  (link (from ?from) (to ?to))
  =>
  (assert (path (from ?from) (to ?to))))

(defrule indirect
  (link (from ?from) (to ?via))
  (path (from ?via) (to ?to))
  =>
  (assert (path (from ?from) (to ?to))))
