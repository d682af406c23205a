; The twin of examples/course/4e_matching.rules. from_clips.py defines ?*parcels*.

(deftemplate van (slot district) (slot load))

(defrule load
  ?parcel <- (parcel ? ?street)
  (lies-in ?street ?district)
  ?van <- (van (district ?district) (load ?load))
  =>
  (retract ?parcel)
  (modify ?van (load (+ ?load 1))))

(defrule init
  =>
  (watch activations)
  (assert (lies-in 0 north) (lies-in 1 north) (lies-in 2 south) (lies-in 3 south))
  (loop-for-count (?id 1 ?*parcels*) (assert (parcel ?id (mod ?id 4))))
  (assert (van (district north) (load 0)) (van (district south) (load 0))))
