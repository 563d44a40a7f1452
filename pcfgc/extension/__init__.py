"""What plugins subclass, the hooks that they implement, and the registry that finds them."""
