"""The live map: a static page that reads the REST API with the viewer's own token."""
