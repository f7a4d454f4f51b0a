package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/cleat-go/cleat/internal/store/cache"
)

func cacheCommand() *cobra.Command {
	list := func(use string) *cobra.Command {
		var asJSON bool
		cmd := cacheSubcommand(use, "List the entries, the most recently used first", func(out io.Writer, c *cache.Cache) error {
			items, err := c.List()
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeCacheJSON(out, items)
			}
			return writeCache(out, c, items)
		})
		cmd.Flags().BoolVar(&asJSON, "json", false, "print the entries as JSON")
		return cmd
	}
	cmd := list("cache")
	cmd.Short = "List or clear the cache of built programs and tunings"
	cmd.Long = `List or clear the cache of drivers' binaries and of the results of tuning.
CLEAT_CACHE names its folder, or is "off". CLEAT_CACHE_MIB limits its size.`
	cmd.Example = "  cleat cache\n  cleat cache clear"
	cmd.AddCommand(
		list("list"),
		cacheSubcommand("clear", "Remove every entry", func(out io.Writer, c *cache.Cache) error {
			n, bytes, err := c.Clear()
			if err == nil {
				_, err = fmt.Fprintf(out, "Removed %s from %s.\n", entriesText(n, bytes), c.Dir)
			}
			return err
		}),
		cacheSubcommand("dir", "Print the folder", func(out io.Writer, c *cache.Cache) error {
			_, err := fmt.Fprintln(out, c.Dir)
			return err
		}),
	)
	return cmd
}

func cacheSubcommand(use, short string, run func(io.Writer, *cache.Cache) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := cache.Open("")
			if c == nil {
				return cmp.Or(err, errors.New("there is no cache, since CLEAT_CACHE is off"))
			}
			return run(cmd.OutOrStdout(), c)
		},
	}
}

func entriesText(n int, bytes int64) string {
	if n == 1 {
		return fmt.Sprintf("1 entry (%s)", humanize.IBytes(uint64(bytes)))
	}
	return fmt.Sprintf("%d entries (%s)", n, humanize.IBytes(uint64(bytes)))
}

func writeCache(out io.Writer, c *cache.Cache, items []cache.Item) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(items) > 0 {
		fmt.Fprintln(w, "KIND\tSIZE\tUSED\tNAME\tDEVICE")
	}
	var total int64
	for _, item := range items {
		name := item.Name
		if strings.ContainsFunc(name, func(c rune) bool { return !strconv.IsPrint(c) }) {
			name = strconv.Quote(name)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\n", cmp.Or(item.Kind, "damaged"), humanize.IBytes(uint64(item.Size)),
			item.Used.Format("2006-01-02 15:04"), name, item.Device)
		total += item.Size
	}
	fmt.Fprintf(w, "%s in %s; the limit is %s.\n", entriesText(len(items), total), c.Dir, humanize.IBytes(uint64(c.Limit)))
	return w.Flush()
}

func writeCacheJSON(out io.Writer, items []cache.Item) error {
	type entry struct {
		Key    string    `json:"key"`
		Kind   string    `json:"kind"`
		Name   string    `json:"name"`
		Device string    `json:"device"`
		Size   int64     `json:"size"`
		Used   time.Time `json:"used"`
	}
	list := []entry{}
	for _, i := range items {
		list = append(list, entry{i.Key, cmp.Or(i.Kind, "damaged"), i.Name, i.Device, i.Size, i.Used.UTC().Truncate(time.Second)})
	}
	e := json.NewEncoder(out)
	e.SetIndent("", "  ")
	return e.Encode(list)
}
