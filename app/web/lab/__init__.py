"""A lab: many studies behind one address and one sign-in."""
