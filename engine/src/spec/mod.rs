#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Concept,
    Pipeline,
    Syncs,
}
impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Concept, Kind::Pipeline, Kind::Syncs];
    pub fn file_name(self) -> &'static str {
        match self {
            Kind::Concept => "CONCEPT.md",
            Kind::Pipeline => "PIPELINE.md",
            Kind::Syncs => "SYNCS.md",
        }
    }
    pub fn of(file_name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.file_name() == file_name)
    }
}
