"""The shared vocabulary: failure, frame, fingerprint, redaction."""
