package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
)

// paperBestAlphas is the paper's Table 2, by width and then by shape.
var paperBestAlphas = map[string][widths][len(shapes)]float64{
	digits:  {{0.3, 0.3, 0.2, 0.1, 0.5}, {0, 0.1, 0, 0, 0}, {0, 0, 0, 0, 0}},
	fashion: {{0.4, 0.3, 0.1, 0.1, 0.5}, {0.1, 0.1, 0.1, 0, 0.1}, {0.1, 0, 0.1, 0, 0}},
}

func (f *shapesFindings) claims() []page.Claim {
	small, smallText := f.leakyGain(0)
	wide, wideText := f.leakyGain(widths - 1)
	narrow, usual := f.Narrow[0], f.Fixed[1]
	loss := average(usual.Accuracy).minus(average(narrow.Accuracy))
	return []page.Claim{
		f.widthClaim(),
		f.Settings.needsLeaky(judge("Leaky ReLU beats ReLU when the network is small.",
			"Leaky less ReLU at width 1, in points, over all shapes and α up to 0.5: "+smallText, small...)),
		f.Settings.needsLeaky(judge("ReLU is the better choice when the network is large.", "The same at width 3: "+wideText, curve(wide).times(-1)...)),
		f.Settings.needsLeaky(f.bestAlphaClaim()),
		f.shapeClaim(),
		judge("A first layer that is too narrow underfits, however many parameters follow it.",
			fmt.Sprintf("(%s) less (%s), over all α: %s points.", join(usual.Hidden), join(narrow.Hidden), loss.points()), loss),
	}
}

// leakyGain is what leaking adds to accuracy at one width, for each data set.
func (f *shapesFindings) leakyGain(width int) (gains []estimate, text string) {
	var parts []string
	for _, g := range f.Grids {
		var byShape []estimate
		for shape := range shapes {
			accuracy := g.at(shape, width).Accuracy
			byShape = append(byShape, accuracy.leaky(f.Settings.Alphas).minus(accuracy[0]))
		}
		gains, parts = append(gains, average(byShape)), append(parts, g.Data+" "+average(byShape).points())
	}
	return gains, strings.Join(parts, "; ") + "."
}

func (f *shapesFindings) widthClaim() page.Claim {
	var steps []estimate
	byAlpha := make([][]estimate, len(f.Settings.Alphas))
	for _, g := range f.Grids {
		for shape := range shapes {
			for a := range byAlpha {
				for width := 1; width < widths; width++ {
					step := g.at(shape, width).Accuracy[a].minus(g.at(shape, width-1).Accuracy[a])
					steps, byAlpha[a] = append(steps, step), append(byAlpha[a], step)
				}
			}
		}
	}
	last := len(byAlpha) - 1
	return judge("Accuracy rises with the number of parameters, at every α tried.",
		fmt.Sprintf("A step up in width adds %s points at α = 0, and %s at α = %g.",
			average(byAlpha[0]).points(), average(byAlpha[last]).points(), f.Settings.Alphas[last]), steps...)
}

func (f *shapesFindings) bestAlphaClaim() page.Claim {
	var best [widths][]float64
	for _, g := range f.Grids {
		for i, n := range g.Networks {
			best[i%widths] = append(best[i%widths], n.BestAlpha)
		}
	}
	means := each(best[:], estimateOf)
	return judge("The best α falls towards 0 as the network widens.",
		"Mean best α at widths 1, 2 and 3: "+join(each(means, func(e estimate) string { return e.text("%.2f") }))+".",
		means[0].minus(means[widths-1]))
}

func (f *shapesFindings) shapeClaim() page.Claim {
	byShape := each(f.Fixed, func(n network) estimate { return average(n.Accuracy) })
	spread := slices.MaxFunc(byShape, compareMeans).minus(slices.MinFunc(byShape, compareMeans))
	var gains []estimate
	for shape := range shapes {
		gains = append(gains, average(f.Grids[0].at(shape, widths-1).Accuracy).minus(average(f.Grids[0].at(shape, 0).Accuracy)))
	}
	return judge("Shape matters less than the number of parameters.",
		fmt.Sprintf("At %d parameters the best and worst shapes are %s points apart. Width 3 less width 1 is %s.",
			fixedParameters, spread.percent(), average(gains).points()), average(gains).minus(spread))
}

func (f *shapesFindings) sections() []page.Section {
	var sections []page.Section
	for _, g := range f.Grids {
		s := page.Section{
			Title: "Figure 2 and Tables 1 and 2: " + g.Data, Columns: len(shapes),
			Text: "The best validation accuracy of any epoch, with its standard error over the first weights. Choosing the epoch " +
				"flatters every network a little, so use these figures to compare them, and spindle train to estimate accuracy." + missingPoints,
		}
		for shape := range shapes {
			s.Charts = append(s.Charts, f.chart("Shape "+shapes[shape].name, g.Networks[shape*widths:][:widths]))
		}
		table, paper := f.table(g.Networks), paperData(g.Data)
		table.Head = append(table.Head, "The paper's, on "+paper)
		for i := range table.Rows {
			table.Rows[i] = append(table.Rows[i], page.Cell{Text: fmt.Sprint(paperBestAlphas[paper][i%widths][i/widths])})
		}
		s.Tables = []page.Table{table}
		sections = append(sections, s)
	}
	sections = append(sections, page.Section{
		Title: "Figure A1: shapes of one size, on " + f.Grids[0].Data, Columns: 2,
		Text: "The paper found no effect of shape at 100,000 parameters, unless the first layer is narrow. It does not list these networks' widths.",
		Charts: []page.Chart{
			f.chart("Shapes A to E", f.Fixed),
			f.chart("Shape B, by the width of its first layer", append(slices.Clone(f.Narrow), f.Fixed[1])),
		},
		Tables: []page.Table{f.table(slices.Concat(f.Fixed, f.Narrow))},
	})
	if f.FewerRows == nil {
		return sections
	}
	s := page.Section{
		Title: fmt.Sprintf("Figure A1: shapes A to C by size, on %d rows of %s", fewerRows, f.Grids[0].Data), Columns: fewerRowsShapes,
		Text: "The widths are those of Table 1.", Tables: []page.Table{f.table(f.FewerRows)},
	}
	for networks := range slices.Chunk(f.FewerRows, widths) {
		s.Charts = append(s.Charts, f.chart("Shape "+networks[0].Shape, networks))
	}
	return append(sections, s)
}

func (n network) name() string { return fmt.Sprintf("%s (%s)", n.Shape, join(n.Hidden)) }

func (f *shapesFindings) chart(title string, networks []network) page.Chart {
	chart := page.Chart{Title: title, X: alphaAxis(f.Settings.Alphas), Y: page.Axis{Label: "Accuracy, %"}}
	for i, n := range networks {
		chart.Series = append(chart.Series, n.Accuracy.times(100).series(n.name(), f.Settings.Alphas, i))
	}
	return chart
}

func (f *shapesFindings) table(networks []network) page.Table {
	table := alphaTable(accuracyAxis.Label, f.Settings.Alphas, "Shape", "Parameters", "Best α")
	for _, n := range networks {
		table.Add(n.Accuracy.times(100).row("%.2f", n.name(), fmt.Sprint(n.Parameters), fmt.Sprint(n.BestAlpha))...)
		table.Rows[len(table.Rows)-1][1+slices.Index(f.Settings.Alphas, n.BestAlpha)].Shade = 0.3
	}
	return table
}
