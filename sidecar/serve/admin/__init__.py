"""The admin: one service layer, with gRPC, HTTP and a web page in front of it."""
