"""What a groundwater report says and shows. Its sentences are in the folder `templates`."""
