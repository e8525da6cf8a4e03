"""Finding the transform between two sets of points. A transform is a 4x4 matrix from the source to the target."""
