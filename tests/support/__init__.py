"""What the tests share: a sandbox, a real ntfy server, and someone to play the phone."""
