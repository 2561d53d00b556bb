"""From settings to a plan whose size is known, and from the plan to a trace."""
