"""First guesses at which cells of an export are answers, and to what. A person corrects them."""
