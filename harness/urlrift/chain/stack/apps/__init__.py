"""What runs inside an app's process."""
