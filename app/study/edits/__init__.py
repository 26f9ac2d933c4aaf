"""What changes between a study's versions, and what that means for earlier answers."""
