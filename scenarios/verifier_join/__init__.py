"""A log confounded by hidden difficulty, and the replays that give it away."""
