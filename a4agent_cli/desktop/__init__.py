"""The desk: banners, presence and autostart, with one package for each system."""
