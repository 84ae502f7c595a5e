"""What every layer shares: the state, the settings, the errors and the cost."""
