//! Draws the speed-ups as bars on a logarithmic axis.

use std::fmt::Write;

const LEFT: f64 = 170.0;
const PER_DECADE: f64 = 200.0;
const ROW: usize = 20;

/// An SVG image with one bar for each name and speed-up.
pub(super) fn svg(rows: &[(String, f64)]) -> Result<String, std::fmt::Error> {
    let x = |ratio: f64| LEFT + PER_DECADE * ratio.max(1.0).log10();
    let (bottom, mut svg) = (ROW * (rows.len() + 2), String::new());
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="{LEFT}" y="20" font-weight="bold">Times as fast as mlir-opt</text>"#,
        bottom + 30
    )?;
    for tick in [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0] {
        let (x, y) = (x(tick), bottom + 18);
        writeln!(svg, r#"<path d="M{x:.0} 32V{bottom}" stroke="lightgray"/>"#)?;
        writeln!(svg, r#"<text x="{x:.0}" y="{y}" text-anchor="middle">{tick}×</text>"#)?;
    }
    for (index, (name, ratio)) in rows.iter().enumerate() {
        let name = name.replace('&', "&amp;").replace('<', "&lt;");
        let (top, end) = (ROW * (index + 2), x(*ratio));
        let baseline = top + 11;
        writeln!(
            svg,
            r#"<text x="{:.0}" y="{baseline}" text-anchor="end">{name}</text>
<path d="M{LEFT} {top}H{end:.0}v14H{LEFT}" fill="steelblue"/>
<text x="{:.0}" y="{baseline}">{ratio:.1}×</text>"#,
            LEFT - 8.0,
            end + 6.0
        )?;
    }
    Ok(svg + "</svg>\n")
}
