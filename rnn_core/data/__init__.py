"""From raw data to padded batches."""
