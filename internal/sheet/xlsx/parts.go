package xlsx

import (
	"fmt"
	"strings"
)

const (
	mainNamespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentTypes  = "application/vnd.openxmlformats-officedocument.spreadsheetml"

	sheetStart = `<worksheet xmlns="` + mainNamespace + `"><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>` +
		`<selection pane="bottomLeft" activeCell="A2" sqref="A2"/></sheetView></sheetViews><cols>`

	// sheetEnd takes the last column and row. It stops Excel from offering to turn barcodes into numbers.
	sheetEnd = `</sheetData><autoFilter ref="A1:%[1]s%[2]d"/>` +
		`<ignoredErrors><ignoredError sqref="A1:%[1]s%[2]d" numberStoredAsText="1" twoDigitTextYear="1"/></ignoredErrors></worksheet>`
)

// The styles of cells, by their position in styles.xml. Style 0 is Excel's default.
const (
	headerStyle = iota + 1
	textStyle
	timeStyle
	firstNumberStyle // without decimals; each style after it has one more
)

// part is a file in the workbook's zip file.
type part struct{ path, xml string }

// sheetPath is the file of a sheet, counted from 1.
func sheetPath(number int) string { return fmt.Sprintf("worksheets/sheet%d.xml", number) }

// workbookParts returns every part but the sheets themselves.
func workbookParts(sheets []sheet) []part {
	var types, links, list, filters strings.Builder
	for i, sheet := range sheets {
		number, name := i+1, appendEscaped(nil, sheet.name)
		types.WriteString(contentType(sheetPath(number), "worksheet"))
		links.WriteString(relation(number, "worksheet", sheetPath(number)))
		fmt.Fprintf(&list, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, number)
		fmt.Fprintf(&filters, `<definedName name="_xlnm._FilterDatabase" localSheetId="%d" hidden="1">'%s'!$A$1:$%s$%d</definedName>`,
			i, name, columnLetters(sheet.columns-1), sheet.rows)
	}
	return []part{
		{"xl/styles.xml", styles()},
		{"xl/workbook.xml", `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationTypes + `"><bookViews><workbookView/></bookViews>` +
			`<sheets>` + list.String() + `</sheets><definedNames>` + filters.String() + `</definedNames></workbook>`},
		{"xl/_rels/workbook.xml.rels", relations(links.String() + relation(len(sheets)+1, "styles", "styles.xml"))},
		{"_rels/.rels", relations(relation(1, "officeDocument", "xl/workbook.xml"))},
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			contentType("workbook.xml", "sheet.main") + contentType("styles.xml", "styles") + types.String() + `</Types>`},
	}
}

func contentType(path, kind string) string {
	return fmt.Sprintf(`<Override PartName="/xl/%s" ContentType="%s.%s+xml"/>`, path, contentTypes, kind)
}

func relation(id int, kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationTypes, kind, target)
}

func relations(list string) string {
	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` + list + `</Relationships>`
}

func styles() string {
	const (
		textFormat     = 49 // built into Excel
		firstOwnFormat = 164
		font           = `<sz val="11"/><name val="Calibri"/><family val="2"/>`
		style          = `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`
	)
	codes := []string{`yyyy\-mm\-dd\ hh:mm:ss`, "0"}
	for decimals := range MaxDigits {
		codes = append(codes, "0."+strings.Repeat("0", decimals+1))
	}
	var formats, cellStyles strings.Builder
	fmt.Fprintf(&cellStyles, style+style+style, 0, 0, textFormat, 1, textFormat, 0)
	for i, code := range codes {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstOwnFormat+i, code)
		fmt.Fprintf(&cellStyles, style, firstOwnFormat+i, 0)
	}
	return `<styleSheet xmlns="` + mainNamespace + `">` +
		fmt.Sprintf(`<numFmts count="%d">%s</numFmts>`, len(codes), &formats) +
		`<fonts count="2"><font>` + font + `</font><font><b/>` + font + `</font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		fmt.Sprintf(`<cellXfs count="%d">%s</cellXfs>`, timeStyle+len(codes), &cellStyles) +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}
