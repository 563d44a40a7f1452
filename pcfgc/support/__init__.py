"""What every layer needs: diagnostics, files and text."""
