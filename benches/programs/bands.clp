; The twin of bands.rules.

(defrule place
  (event ?time)
  (band ?low&:(<= ?low ?time) ?high&:(< ?time ?high))
  =>
  (assert (hit ?time ?low)))
