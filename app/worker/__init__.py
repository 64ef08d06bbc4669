"""The worker: thin tasks that call the layers below, the schedule, and the loop that runs them."""
