/// What a child process is started to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Compiler,
    Worker,
}

impl Role {
    pub fn argument(self) -> &'static str {
        match self {
            Self::Compiler => "--sandbox-compiler",
            Self::Worker => "--sandbox-worker",
        }
    }
}
