//! Model endpoints and the recording of their replies.
