"""What listeners do: joining, answering and withdrawing, and the verdicts that follow."""
