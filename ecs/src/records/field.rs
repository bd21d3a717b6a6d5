//! The memory layout of a record's fields, which is checked against the WGSL struct that reads it.

/// The place of one field in a record. Make a list with [`fields!`](crate::fields).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name, which is the same in WGSL.
    pub name: &'static str,
    /// In bytes, from the record's start.
    pub offset: usize,
    /// In bytes.
    pub size: usize,
}

impl Field {
    /// The field that a function borrows from a record.
    pub const fn new<R, F>(name: &'static str, offset: usize, _borrow: fn(&R) -> &F) -> Self {
        Self { name, offset, size: size_of::<F>() }
    }
}

/// Lists the fields of a record that WGSL reads, for [`Kind::FIELDS`](crate::Kind::FIELDS). Leave padding out.
///
/// ```
/// # use specula_ecs::{Field, fields};
/// #[repr(C)]
/// struct Spark { color: [f32; 3], heat: f32 }
/// const FIELDS: &[Field] = fields!(Spark: color, heat);
/// assert_eq!(FIELDS[1], Field { name: "heat", offset: 12, size: 4 });
/// ```
#[macro_export]
macro_rules! fields {
    ($record:ty: $($field:ident),* $(,)?) => {
        &[$($crate::Field::new(
            stringify!($field),
            ::std::mem::offset_of!($record, $field),
            |record: &$record| &record.$field,
        )),*]
    };
}
