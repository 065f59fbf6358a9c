"""Each kind of file or frame becomes a `RawTable`."""
