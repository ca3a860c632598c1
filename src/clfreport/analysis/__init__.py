"""From counts to the figures of each model, slice and pair."""
