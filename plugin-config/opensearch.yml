# The plugin's node settings, with their defaults. Add those that you change to each node's opensearch.yml.

# One address, or a list. A name with several DNS records stands for them all.
#didyoumean.sidecar: 127.0.0.1:50051

# The most that a correction and its checks may add to a search.
#didyoumean.deadline: 500ms

# Searches being corrected or checked at once. Any more are answered as they are.
#didyoumean.max_in_flight: 64

# To each address. Keep it at twice the sidecar's --workers or more.
#didyoumean.connections: 8

# PEM files in the config folder. Without `ca`, the JVM's trusted certificates are used.
#didyoumean.tls.enabled: false
#didyoumean.tls.ca: sidecar-ca.pem
#didyoumean.tls.certificate: node.pem
#didyoumean.tls.key: node-key.pem

# The token goes in the keystore:  bin/opensearch-keystore add didyoumean.token
