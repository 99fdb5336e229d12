package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
)

type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func (t target) folderName(version string) string {
	return "tabwarden_" + version + "_" + strings.ReplaceAll(string(t), "/", "_")
}

func (t target) archiveName(version string) string {
	if t.isWindows() {
		return t.folderName(version) + ".zip"
	}
	return t.folderName(version) + ".tar.gz"
}

// pack puts files into one folder of an archive.
func (t target) pack(version string, files []file, date time.Time) (name string, packed []byte, err error) {
	write := writeTar
	if t.isWindows() {
		write = writeZip
	}
	var out bytes.Buffer
	err = write(&out, t.folderName(version)+"/", files, date)
	return t.archiveName(version), out.Bytes(), err
}

func writeTar(out io.Writer, folder string, files []file, date time.Time) error {
	compressor := gzip.NewWriter(out)
	archive := tar.NewWriter(compressor)
	for _, each := range files {
		if err := archive.WriteHeader(&tar.Header{Name: folder + each.name, Mode: int64(each.mode), Size: int64(len(each.content)), ModTime: date}); err != nil {
			return err
		}
		if _, err := archive.Write(each.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressor.Close())
}

func writeZip(out io.Writer, folder string, files []file, date time.Time) error {
	archive := zip.NewWriter(out)
	for _, each := range files {
		header := &zip.FileHeader{Name: folder + each.name, Method: zip.Deflate, Modified: date}
		header.SetMode(each.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(each.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
