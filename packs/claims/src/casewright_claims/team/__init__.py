"""The claims team: six specialists, and the supervisor that merges what they find."""
