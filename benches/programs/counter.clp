; The twin of counter.rules.

(deftemplate counter (slot value) (slot limit))

(defrule count-up
  ?counter <- (counter (value ?value) (limit ?limit&:(< ?value ?limit)))
  =>
  (modify ?counter (value (+ ?value 1))))
