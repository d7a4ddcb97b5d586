//! End-to-end tests: public.
