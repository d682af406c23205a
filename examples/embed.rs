//! Loads rules, gives them facts from Rust, and reads what they conclude.
//!
//! Run it with `cargo run --example embed`.

use gatta::{Engine, Error, Fact, Loader, Value};

const RULES: &str = "
    param LOW: int = 5

    fact stock(item: symbol, count: int) key(item)
    fact reorder(item: symbol, count: int)

    /// The order stands only while the stock is low.
    rule running_low {
      when stock(?item, ?count), ?count < LOW
      then derive reorder(?item, LOW - ?count)
    }
";

fn main() -> Result<(), Error> {
    let program = Loader::new().file("shop.rules", RULES).set("LOW", 10).program("shop.rules")?;
    let mut engine = Engine::new(&program)?;

    for (item, count) in [("tea", 3), ("rice", 8), ("tea", 40)] {
        engine.assert(&Fact::new("stock", [Value::symbol(item), Value::Int(count)]))?;
        engine.run()?;

        println!("with {count} of {item}:");
        for fact in engine.facts().iter().filter(|fact| fact.kind() == "reorder") {
            println!("  {fact}");
        }
    }
    Ok(())
}
