; The twin of load.rules. It declares nothing, because ordered facts load faster than templates.
