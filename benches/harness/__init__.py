"""The side-by-side benchmark: the same workloads on gatta and on a rival, checked and measured."""
