"""Questions asked of a finished trace."""
