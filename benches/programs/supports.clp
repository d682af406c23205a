; The twin of supports.rules.

(defrule raise
  (declare (salience 1))
  (logical (item ?))
  =>
  (assert (alarm)))

(defrule drop
  ?item <- (item ?id&:(> ?id 0))
  =>
  (retract ?item))
