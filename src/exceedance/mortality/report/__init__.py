"""What a mortality report says and shows. Its sentences are in the folder `templates`."""
