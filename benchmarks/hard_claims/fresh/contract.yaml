# Time for a slow model. The other budgets are the defaults.
budgets: {wall_clock_seconds: 3000}
termination: {model_seconds: 1200}
