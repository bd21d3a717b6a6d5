//! An engine's own keys in scene files, which become components.

use hecs::{Component, EntityBuilder};
use serde::de::DeserializeOwned;
use toml::{
    Spanned,
    de::{DeValue, ValueDeserializer},
};

/// The tables and the keys of `[[object]]` that an engine adds to scene files. Each is read with serde, as a component.
///
/// Any other key stays an error, and so is a key inside a value that its type does not read.
///
/// ```
/// # use specula_import::{Extensions, Options, Scene};
/// #[derive(serde::Deserialize)]
/// struct Health(f32);
///
/// let options = Options { extensions: Extensions::default().object_key::<Health>("health"), ..Options::default() };
/// let text = "object = [{ shape = 'box', health = 50 }]";
/// let mut scene = Scene::parse_with(text, "level.toml".as_ref(), 1.0, &options)?;
/// assert_eq!(scene.world.query_mut::<&Health>().into_iter().next().unwrap().0, 50.0);
/// # Ok::<(), specula_import::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias("custom tables", "user data"))]
pub struct Extensions {
    pub(crate) tables: Vec<Extension>,
    pub(crate) object_keys: Vec<Extension>,
}

#[derive(Clone, Debug)]
pub(crate) struct Extension {
    pub key: String,
    pub read: fn(Spanned<DeValue<'_>>, &mut EntityBuilder) -> Result<(), ValueError>,
}

pub(crate) enum ValueError {
    Invalid(toml::de::Error),
    /// The path of a key that the type does not read.
    Ignored(String),
}

impl Extensions {
    /// Allows `[name]` and `[[name]]`. Each such table spawns an entity with a `T` and a [`Name`](specula_ecs::Name).
    pub fn table<T: DeserializeOwned + Component>(mut self, name: impl Into<String>) -> Self {
        self.tables.push(Extension { key: name.into(), read: read::<T> });
        self
    }

    /// Allows a key in `[[object]]`. Its value becomes a `T` on the object's entity, which is the root of a model.
    pub fn object_key<T: DeserializeOwned + Component>(mut self, key: impl Into<String>) -> Self {
        self.object_keys.push(Extension { key: key.into(), read: read::<T> });
        self
    }
}

fn read<T: DeserializeOwned + Component>(
    value: Spanned<DeValue<'_>>,
    components: &mut EntityBuilder,
) -> Result<(), ValueError> {
    let mut ignored = None;
    let component = serde_ignored::deserialize(ValueDeserializer::from(value), |path| {
        ignored.get_or_insert_with(|| path.to_string().replace("?.", ""));
    });
    components.add::<T>(component.map_err(ValueError::Invalid)?);
    ignored.map_or(Ok(()), |path| Err(ValueError::Ignored(path)))
}
