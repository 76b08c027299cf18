"""From the pictures that readers find to stored figures, and from scans to text."""
