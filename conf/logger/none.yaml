_target_: harness.loggers.Logger
