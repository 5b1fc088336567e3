"""An nginx configuration: read with its includes, surveyed, and copied from an allow-list."""
