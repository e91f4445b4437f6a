"""The event loop's side of the service: queues, workers, the cached store and watches."""
