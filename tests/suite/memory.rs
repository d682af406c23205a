//! `--memory`, learning curves and sweeps.
