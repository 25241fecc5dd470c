"""Programs that followlens finds or installs, and runs, on this machine."""
