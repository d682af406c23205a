; The twin of greatest.rules. CLIPS has no `max` over facts, and this is its usual form.

(deftemplate item (slot id) (slot value))
(deftemplate taken (slot count) (slot last))

(deffacts start (taken (count 0) (last 0)))

(defrule take
  ?item <- (item (value ?value))
  (not (item (value ?other&:(> ?other ?value))))
  =>
  (retract ?item)
  (do-for-fact ((?taken taken)) TRUE
    (modify ?taken (count (+ ?taken:count 1)) (last ?value))))
