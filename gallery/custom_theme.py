"""
Can the chart follow a house style?
===================================

Themes, fill scales and axis labels apply as they do to any plot. Darker shades are closer
agreement.
"""

from plotnine import (
    aes,
    element_rect,
    element_text,
    facet_wrap,
    ggplot,
    labs,
    scale_fill_manual,
    theme,
    theme_bw,
)

from agreeplot import datasets, geom_agreement, geom_measure

p = (
    ggplot(datasets.vision(), aes("left_eye", "right_eye", weight="count"))
    + geom_agreement(steps=2, diagonal_color="#E0A030")
    + geom_measure("kappa:linear")
    + facet_wrap("sex")
    + scale_fill_manual(["#6A1B3F", "#C9728F", "#F0D3DC"])
    + labs(title="Two eyes, one grade?", x="Left eye", y="Right eye")
    + theme_bw(base_family="DejaVu Serif")
    + theme(
        figure_size=(8.4, 4.4),
        plot_title=element_text(ha="left", weight="bold"),
        strip_background=element_rect(fill="#F6EFE7"),
    )
)
p.show()
