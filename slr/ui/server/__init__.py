"""What serves the tabs: the live socket, the API, limits and storage."""
