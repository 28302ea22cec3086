"""One file of workloads a topic. Each has a list named WORKLOADS."""
